channels:
  - conda-forge
dependencies:
  - python>=3.11
  - numpy>=2.0
  - pandas>=2.2
  - xopen>=2.0
  - python-isal>=1.6
  - numba>=0.61
  - rapidfuzz>=3
  - pip
  - pip: [dnaio>=1.2]
  - scikit-learn>=1.4
  - safetensors>=0.4
  - tenacity>=8
  - huggingface_hub>=1.0
  - matplotlib-base>=3.10
  - jinja2>=3.1
  - pyyaml>=6
