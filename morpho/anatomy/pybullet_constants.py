"""The constants of PyBullet's motors and contacts, which the other rigid engines and the exports match."""

# A motor asks for the speed that closes this share of its error in a step.
SHARE_CLOSED_EACH_STEP = 0.1
# A contact pushes out this share of an overlap in a step.
SHARE_OF_OVERLAP_UNDONE = 0.08
# A contact lasts until the link has risen by this share of the radius of a sphere round it.
RELEASE_SHARE = 0.02
