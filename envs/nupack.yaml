channels:
  - conda-forge
dependencies:
  - python>=3.11
  - numpy>=2.0
  - pandas>=2.2
  - xopen>=2.0
  - python-isal>=1.6
  - scipy
  - pyyaml
  - jinja2
  - numba>=0.61
  - biopython>=1.83
  - safetensors>=0.4
  - scikit-learn>=1.4
  - pillow>=10.1
  - pip
  - pip:
      # NUPACK is licensed. Set NUPACK_WHEELS to the `package` folder of your own download from nupack.org.
      - --no-index
      - --find-links ${NUPACK_WHEELS}
      - nupack>=4.0.1,<5
