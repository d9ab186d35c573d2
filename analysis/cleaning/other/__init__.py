"""The rules for languages other than English."""
