// Package assets holds the files that are built into Drover.
package assets

import "embed"

// AppIcon is Drover's icon, as SVG.
//
//go:embed icon.svg
var AppIcon []byte

// WindowIcon is AppIcon at 128 pixels. Drawing that at each launch would take 50 ms.
//
//go:embed icon.png
var WindowIcon []byte

// Icons holds icons/NAME.svg: 16 by 16 line drawings in currentColor.
//
//go:embed icons/*.svg
var Icons embed.FS
