#!/bin/sh
# Install or upgrade edgeread as a service on 64-bit Raspberry Pi OS, Bookworm or Trixie.
#
#   sudo device/install.sh               a system service, which plays through ALSA
#   sudo device/install.sh --network     the same, allowed to use MQTT and network cameras
#   sudo device/install.sh --user NAME   a service of that user, for PipeWire and Bluetooth audio
#
# `--scripts "korean thai"`, before those options, also adds these packs for every user.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=${DESTDIR:-}  # a staging folder for the files, as for `make install`

fail() { echo "install.sh: $1" >&2; exit "${2:-1}"; }

user='' network='' packs=''
if [ "${1:-}" = --scripts ] && [ $# -ge 2 ]; then packs=$2; shift 2; fi
case "${1:-}:$#" in
    :0) ;;
    --network:1) network=yes ;;
    --user:2) user=$2 ;;
    *) fail "usage: install.sh [--scripts NAMES] [--network | --user NAME]" 2 ;;
esac
[ "$(id -u)" = 0 ] || fail "run it with sudo"
[ "$(dpkg --print-architecture)" = arm64 ] || fail "ONNX Runtime needs the 64-bit Raspberry Pi OS"
grep -Eq '^VERSION_CODENAME=(bookworm|trixie)$' "$root/etc/os-release" || fail "it needs Bookworm or Trixie"
[ -z "$user" ] || id "$user" >/dev/null || fail "there is no user $user"

apt-get update
apt-get install -y --no-install-recommends alsa-utils build-essential espeak-ng python3-dev \
    python3-gpiozero python3-lgpio python3-picamera2 python3-venv ${user:+pipewire-audio pulseaudio-utils}

# Only one program can have the camera, and a small Pi needs the memory for compiling.
systemctl disable --now edgeread.service 2>/dev/null || true
for wanted in "$root"/home/*/.config/systemd/user/default.target.wants/edgeread.service; do
    [ -L "$wanted" ] || continue
    systemctl --user --machine "$(stat -c %U "${wanted%/*}")@" stop edgeread.service || true
    rm "$wanted"
done
rm -f "$root/etc/systemd/system/edgeread.service" "$root/etc/systemd/user/edgeread.service"
systemctl daemon-reload
trap 'echo "install.sh: the service stays stopped until this script has run to its end" >&2' EXIT

# picamera2 is built against the system's NumPy, so pip must not replace that.
prefix=$root/opt/edgeread
PATH=$root/usr/bin:$PATH python3 -m venv --system-site-packages "$prefix"
numpy=$("$prefix/bin/python" -c 'import numpy; print(numpy.__version__)')
"$prefix/bin/pip" install "numpy==$numpy" "$here/..[video,mqtt,pdf,preview,scripts]"
for pack in $packs; do
    XDG_DATA_HOME=$root/usr/local/share "$prefix/bin/edgeread" scripts add "$pack" ||
        echo "install.sh: going on without the $pack pack" >&2
done
mkdir -p "$root/usr/local/bin"
ln -sf /opt/edgeread/bin/edgeread "$root/usr/local/bin/edgeread"
[ -e "$root/etc/edgeread.toml" ] || install -m 644 "$here/edgeread.toml" "$root/etc/edgeread.toml"

if [ -n "$user" ]; then
    install -D -m 644 "$here/edgeread-user.service" "$root/etc/systemd/user/edgeread.service"
    if grep -q '^VERSION_CODENAME=bookworm$' "$root/etc/os-release"; then
        install -D -m 644 "$here/wireplumber-0.4.lua" \
            "$root/etc/wireplumber/bluetooth.lua.d/80-edgeread.lua"
    else
        install -D -m 644 "$here/wireplumber-0.5.conf" \
            "$root/etc/wireplumber/wireplumber.conf.d/80-edgeread.conf"
    fi
    usermod -aG video,audio,render,gpio "$user"
    loginctl enable-linger "$user"
    systemctl start "user@$(id -u "$user").service"
    set -- --user --machine "$user@"
    systemctl "$@" restart wireplumber.service || true
    as_service() { runuser -u "$user" -- env "XDG_RUNTIME_DIR=/run/user/$(id -u "$user")" "$@"; }
else
    id edgeread >/dev/null 2>&1 || useradd --system --user-group --no-create-home --shell /usr/sbin/nologin edgeread
    install -D -m 644 "$here/edgeread.service" "$root/etc/systemd/system/edgeread.service"
    if [ -n "$network" ]; then
        mkdir -p "$root/etc/systemd/system/edgeread.service.d"
        printf '[Service]\nRestrictAddressFamilies=AF_INET AF_INET6\n' \
            > "$root/etc/systemd/system/edgeread.service.d/network.conf"
    fi
    set --
    as_service() { runuser -u edgeread -g edgeread -G video -G audio -G render -G gpio -- "$@"; }
fi

# Before the service takes the camera, and as its user, who may see less than root.
echo 'Checking. You should hear "edgeread can speak".'
healthy=yes
(cd / && as_service /opt/edgeread/bin/edgeread doctor --config /etc/edgeread.toml) || healthy=''

trap - EXIT
systemctl "$@" daemon-reload
systemctl "$@" enable edgeread.service
systemctl "$@" restart edgeread.service
echo "edgeread is running, with its settings in /etc/edgeread.toml."
[ -n "$healthy" ] || fail "it is installed, but a check failed: see above"
