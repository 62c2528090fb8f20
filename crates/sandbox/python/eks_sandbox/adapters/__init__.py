"""Stand-ins for the `aws` and `kubernetes` plugins, whose own binaries are in no package registry."""
