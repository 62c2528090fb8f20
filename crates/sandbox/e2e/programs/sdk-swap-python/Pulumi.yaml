name: sdk-swap-python
runtime: python
description: Written for the published pulumi-eks, with inputs as classes and as dictionaries.
