"""Participant pages. They set no cookies: the secret in the address is the credential."""
