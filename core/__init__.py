"""Sealing, tenant scope, jobs, audit and the API's conventions."""
