channels:
  - conda-forge
dependencies:
  - python>=3.11
  - numpy>=2.0
  - pandas>=2.2
  - xopen>=2.0
  - python-isal>=1.6
  - numba>=0.61
  - biopython>=1.83
  - pytorch>=2.11
  - safetensors>=0.4
  - transformers>=5.0
  - peft>=0.18
  - scikit-learn>=1.4
  - pillow>=10.1
  - rapidfuzz>=3
  - pip
  - pip: [dnaio>=1.2, reedsolo==1.7.0]
