name: sdk-swap-typescript
runtime: nodejs
description: Written for the published @pulumi/eks, with every one of its helpers.
