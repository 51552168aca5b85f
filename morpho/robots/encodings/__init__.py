"""One module or folder for each built-in encoding, and the brain mutations that they share."""
