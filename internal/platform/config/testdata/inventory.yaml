# Only its path matters to these tests.
