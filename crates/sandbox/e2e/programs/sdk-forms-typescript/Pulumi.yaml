name: sdk-forms-typescript
runtime: nodejs
description: What only our SDK can say. It is type-checked and previewed.
