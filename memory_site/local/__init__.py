"""Installs, starts, watches and stops the servers that run on this machine."""
