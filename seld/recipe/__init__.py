"""The work of each stage, for one system in one recipe folder."""
