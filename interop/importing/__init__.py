"""Moving in: readers turn other products' files into records, and `importer` stores those."""
