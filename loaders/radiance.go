package loaders

import (
	"bufio"
	"fmt"
	"image"
	"io"
	"strings"
)

// Radiance's .hdr is lines of text, and then rows of texels that are three mantissas and an exponent.
const radianceSignature = "#?"

func radianceConfig(from io.Reader) (image.Config, error) {
	config, _, err := readRadianceHeader(bufio.NewReader(from))
	return config, err
}

func readRadianceHeader(from *bufio.Reader) (config image.Config, bottomUp bool, err error) {
	for line := radianceSignature; line != ""; {
		if line, err = from.ReadString('\n'); err != nil {
			return config, false, err
		}
		line = strings.TrimSpace(line)
		if format, ok := strings.CutPrefix(line, "FORMAT="); ok && format != "32-bit_rle_rgbe" {
			return config, false, fmt.Errorf("FORMAT is %.30q, expected 32-bit_rle_rgbe", format)
		}
	}
	line, _ := from.ReadString('\n')
	var down, across string
	_, err = fmt.Sscan(line, &down, &config.Height, &across, &config.Width)
	if err != nil || down != "-Y" && down != "+Y" || across != "+X" {
		return config, false, fmt.Errorf(`the resolution line is %.40q, expected "-Y height +X width"`, strings.TrimSpace(line))
	}
	return config, down == "+Y", nil
}

// decodeRadiance leaves the texels as they are in the file, with the exponent in the alpha channel.
func decodeRadiance(file io.Reader) (image.Image, error) {
	from := bufio.NewReader(file)
	config, bottomUp, err := readRadianceHeader(from)
	if err != nil {
		return nil, err
	}
	pixels := image.NewNRGBA(image.Rect(0, 0, config.Width, config.Height))
	for row := range config.Height {
		y := row
		if bottomUp {
			y = config.Height - 1 - row
		}
		if err := readRadianceRow(from, pixels.Pix[y*pixels.Stride:][:pixels.Stride]); err != nil {
			return nil, fmt.Errorf("row %d: %w", row, err)
		}
	}
	return pixels, nil
}

// readRadianceRow reads uncompressed texels, or a marker and then each channel run-length encoded.
func readRadianceRow(from *bufio.Reader, row []byte) error {
	if _, err := io.ReadFull(from, row[:4]); err != nil {
		return err
	}
	if row[0] != 2 || row[1] != 2 || row[2] >= 128 {
		_, err := io.ReadFull(from, row[4:])
		return err
	}
	if width := int(row[2])<<8 | int(row[3]); width != len(row)/4 {
		return fmt.Errorf("the width is %d texels, expected %d", width, len(row)/4)
	}
	for channel := range 4 {
		if err := readRadianceRuns(from, row[channel:]); err != nil {
			return err
		}
	}
	return nil
}

// readRadianceRuns fills every fourth byte.
func readRadianceRuns(from *bufio.Reader, to []byte) error {
	for at := 0; at < len(to); {
		code, err := from.ReadByte()
		if err != nil {
			return err
		}
		count, repeats := int(code), code > 128
		if repeats {
			count -= 128
		}
		if count == 0 || at+4*(count-1) >= len(to) {
			return fmt.Errorf("a run length is %d, expected 1 to %d", count, (len(to)-at+3)/4)
		}
		var value byte
		for i := range count {
			if i == 0 || !repeats {
				if value, err = from.ReadByte(); err != nil {
					return err
				}
			}
			to[at], at = value, at+4
		}
	}
	return nil
}
