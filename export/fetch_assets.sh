#!/bin/sh
# Unpack the openly licensed fonts and word lists that training draws on, from Debian 12's
# packages, into a folder (default build/assets). Nothing is installed. Run `apt-get update` first.
set -eu
FONTS="liberation2 crosextra-carlito crosextra-caladea lato inter cantarell cabin league-spartan
bebas-neue oxygen comfortaa quicksand dosis karla manrope play yanone-kaffeesatz vollkorn
linuxlibertine comic-neue lobster lobstertwo kaushanscript dancingscript b612 open-sans
roboto-unhinted roboto-slab clear-sans dejavu-core dejavu-extra texgyre paratype jura dustin
urw-base35 freefont-ttf adf-gillius adf-universalis adf-switzera adf-verana adf-tribun
adf-baskervald adf-ikarius adf-romande roadgeek routed-gothic opendin national-park allerta
tiresias osifont ocr-a ocr-b dseg sora tuffy beteckna leckerli-one courier-prime jetbrains-mono
league-mono millimetre oldstandard averia-sans-gwf humor-sans gemunu-libre cherrybomb engadget
eurofurence ubuntu-title go sil-andika staypuft summersby tomsontalks lemonada
droid-fallback spleen"
WORDS="scowl wspanish wfrench wngerman witalian wportuguese wpolish wswedish wdanish wdutch
hunspell-cs hunspell-hu hunspell-ro"

mkdir -p "${1:-build/assets}/debs"
cd "${1:-build/assets}/debs"
# shellcheck disable=SC2046,SC2086
apt-get download texlive-fonts-extra $(printf 'fonts-%s ' $FONTS) $WORDS
for deb in *.deb; do
    mkdir -p "../${deb%%_*}"
    dpkg-deb --fsys-tarfile "$deb" | tar -x -C "../${deb%%_*}" \
        --exclude='*/tfm' --exclude='*/vf' --exclude='*/type1' --exclude='*/afm' --exclude='*/tex'
done
rm -r ../debs
