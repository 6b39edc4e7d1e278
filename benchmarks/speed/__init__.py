"""How fast the service is beside its peers. docs/speed.md explains each part."""
