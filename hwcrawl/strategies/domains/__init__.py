"""Finding the values that a form's attributes take. `discovery.discover` is the way in."""
