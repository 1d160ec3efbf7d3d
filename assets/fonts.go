package assets

import _ "embed"

// The fonts, under the licence in fonts/OFL.txt. Their ligatures are removed,
// so that "!=" and "->" look like what was typed.
var (
	//go:embed fonts/Inter-Regular.otf
	FontRegular []byte
	//go:embed fonts/Inter-SemiBold.otf
	FontSemiBold []byte
	//go:embed fonts/Inter-Italic.otf
	FontItalic []byte
	//go:embed fonts/JetBrainsMono-Regular.ttf
	FontMono []byte
)

// The same fonts, cut down to the characters of most text. Each is made with fontTools:
//
//	pyftsubset FONT --unicodes=20-7E,A0-AC,AE-FF,2013,2014,2018,2019,201C,201D,2022,2026,2190-2193,2212 \
//		--layout-features=kern --drop-tables+=GSUB,GDEF --no-hinting --desubroutinize --name-IDs='*'
var (
	//go:embed fonts/plain/Inter-Regular.otf
	PlainRegular []byte
	//go:embed fonts/plain/Inter-SemiBold.otf
	PlainSemiBold []byte
	//go:embed fonts/plain/Inter-Italic.otf
	PlainItalic []byte
	//go:embed fonts/plain/JetBrainsMono-Regular.ttf
	PlainMono []byte
)
