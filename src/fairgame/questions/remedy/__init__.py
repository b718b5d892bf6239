"""A small change of the rules that makes unfair seats fair."""
