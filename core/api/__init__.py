"""The conventions that every REST route follows."""
