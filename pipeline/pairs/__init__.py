"""Found, template, generated and user-supplied partners."""
