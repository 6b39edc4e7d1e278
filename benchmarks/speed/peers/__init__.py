"""The services to beat. `launch` runs the other modules in an environment of their own."""
