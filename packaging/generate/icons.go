package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"strconv"

	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"

	"drover/assets"
)

// drawIcon returns the icon as a PNG, with margin pixels left clear on each side.
func drawIcon(side int, margin float64) ([]byte, error) {
	icon, err := oksvg.ReadIconStream(bytes.NewReader(assets.AppIcon), oksvg.StrictErrorMode)
	if err != nil {
		return nil, fmt.Errorf("assets/icon.svg: %w", err)
	}
	inner := float64(side) - 2*margin
	icon.SetTarget(margin, margin, inner, inner)
	// The library does not scale the width of a stroke.
	for i := range icon.SVGPaths {
		icon.SVGPaths[i].LineWidth *= inner / icon.ViewBox.W
	}
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	icon.Draw(rasterx.NewDasher(side, side, rasterx.NewScannerGV(side, side, picture, picture.Bounds())), 1)
	var file bytes.Buffer
	err = png.Encode(&file, picture)
	return file.Bytes(), err
}

func writePNG(side, file string) error {
	pixels, err := strconv.Atoi(side)
	if err != nil || pixels < 1 || pixels > 4096 {
		return fmt.Errorf("%q is no side for an icon; give from 1 to 4096 pixels", side)
	}
	return write(file, func() ([]byte, error) { return drawIcon(pixels, 0) })
}

// ico returns the icon in Windows' format: a directory, and then a PNG for each entry.
func ico() ([]byte, error) {
	type entry struct {
		// A side of 256 is written as 0.
		Width, Height, _, _ uint8
		Planes, Depth       uint16
		Size, Offset        uint32
	}
	sides := []int{16, 20, 24, 32, 40, 48, 64, 256}
	header := [3]uint16{0, 1, uint16(len(sides))}
	entries := make([]entry, len(sides))
	var pictures []byte
	for i, side := range sides {
		picture, err := drawIcon(side, 0)
		if err != nil {
			return nil, err
		}
		offset := binary.Size(header) + binary.Size(entries) + len(pictures)
		entries[i] = entry{Width: uint8(side), Height: uint8(side), Planes: 1, Depth: 32, Size: uint32(len(picture)), Offset: uint32(offset)}
		pictures = append(pictures, picture...)
	}
	file, _ := binary.Append(nil, binary.LittleEndian, header)
	file, err := binary.Append(file, binary.LittleEndian, entries)
	return append(file, pictures...), err
}

// icns returns the icon in macOS's format, with the wider margin that the Dock's icons have.
func icns() ([]byte, error) {
	chunk := func(kind string, content []byte) []byte {
		return append(binary.BigEndian.AppendUint32([]byte(kind), uint32(8+len(content))), content...)
	}
	var chunks []byte
	for _, size := range []struct {
		kind string
		side int
	}{{"ic11", 32}, {"ic12", 64}, {"ic07", 128}, {"ic08", 256}, {"ic13", 256}, {"ic09", 512}, {"ic14", 512}, {"ic10", 1024}} {
		picture, err := drawIcon(size.side, 0.04*float64(size.side))
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk(size.kind, picture)...)
	}
	return chunk("icns", chunks), nil
}
