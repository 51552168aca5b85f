# conda-forge has PyBullet ready built for macOS, Windows and recent Pythons, where pip must compile it.
name: morpho
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pybullet
  - numba
  - pip
  - pip:
      - -e .[mujoco]
