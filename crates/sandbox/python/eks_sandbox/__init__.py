"""A local AWS for `pulumi up`. `docs/sandbox.md` has the overview."""
