"""The stages that only the method of Yang, Wang, Che, Luo and Meinel (2015) has."""
