"""Builds the TypeScript and Python SDKs from the plugin's schema."""
