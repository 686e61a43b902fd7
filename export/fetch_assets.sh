#!/bin/sh
# Unpack the openly licensed fonts and word lists that training draws on, from Debian 12's and
# npm's packages, into a folder (default build/assets). Nothing is installed. It needs curl and
# npm; run `apt-get update` first.
set -eu
ASSETS=$(realpath -m "${1:-build/assets}")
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

mkdir -p "$ASSETS/debs"
cd "$ASSETS/debs"
# shellcheck disable=SC2046,SC2086
apt-get download texlive-fonts-extra $(printf 'fonts-%s ' $FONTS) $WORDS
for deb in *.deb; do
    mkdir -p "../${deb%%_*}"
    dpkg-deb --fsys-tarfile "$deb" | tar -x -C "../${deb%%_*}" \
        --exclude='*/tfm' --exclude='*/vf' --exclude='*/type1' --exclude='*/afm' --exclude='*/tex'
done
rm -rf "$ASSETS/debs" "$ASSETS/fonts.json"

# Google Fonts has the script and display faces that Debian lacks. Fontsource packages them.
mkdir -p "$ASSETS/fontsource"
cd "$ASSETS/fontsource"
NPM=$(npm config get registry)
curl -fsS "${NPM}google-font-metadata/-/google-font-metadata-6.0.8.tgz" |
    tar -xzO package/data/google-fonts-v2.json |
    node -e 'const huge = /japanese|korean|chinese/;
        for (const font of Object.values(JSON.parse(fs.readFileSync(0))))
            if (font.subsets.includes("latin") && !huge.test(font.subsets) &&
                !/^(noto|playwrite|edu|rubik|bitcount|anek|baloo|tiro)-/.test(font.id))
                console.log(font.id, Math.max(...font.weights))' |
    xargs -P 8 -L 1 sh -c 'mkdir -p "$1"; curl -fs "$0@fontsource/$1/-/$1-5.3.0.tgz" |
        tar -xz -C "$1" --strip-components 2 --wildcards "*/$1-latin-[4${2%00}]00-normal.woff" \
        2>/dev/null || echo "$1: skipped" >&2' "$NPM"
