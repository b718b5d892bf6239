# The ranges are those of pyproject.toml, which a test checks. pip adds what conda-forge lacks, or has too old.
name: fairgame
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.16
  - jinja2>=3.1
  - jupyterlab
  - matplotlib-base>=3.9
  - numba>=0.68,<0.69
  - numpy>=2.0
  - pandas>=2.2.2
  - platformdirs>=4.0
  - pyarrow>=16.1
  - pydantic>=2.7
  - python-calamine>=0.3
  - rich>=13.7
  - scipy>=1.13
  - watchdog>=4.0
  - pip
  - pip:
      - -e .
