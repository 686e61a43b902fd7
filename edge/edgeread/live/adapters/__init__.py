"""The daemon's links to the outside: buttons, keys, its socket, MQTT and systemd."""
