"""The compliance archive: what the law makes a tenant keep, in a form the server cannot read."""
