"""The emulated AWS: our EKS and image parameters, and moto for everything else."""
