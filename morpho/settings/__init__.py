"""Settings: how they are declared, layered and described, and the plug-ins that own them."""
