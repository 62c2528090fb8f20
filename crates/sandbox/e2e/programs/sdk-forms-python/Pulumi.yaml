name: sdk-forms-python
runtime: python
description: What only our SDK can say. It is type-checked and previewed.
