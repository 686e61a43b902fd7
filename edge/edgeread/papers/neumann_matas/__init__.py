"""The stages that only the method of Neumann and Matas (2016) has."""
