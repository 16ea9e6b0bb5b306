"""Why a match went as it did: tests on the data, each with a mend."""
