package main

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
)

// A program is built once by each compiler.
type program struct {
	name string
	// arguments returns the compiler's sources and flags.
	arguments func(folder string) ([]string, error)
	workloads []workload
}

// A workload is a program's data, small enough that the path of a traced run fits its table.
type workload struct {
	name string
	data func() ([]byte, error)
}

func programs() []program {
	return []program{
		{"stb_image", imageArguments, []workload{{"PNG", pngData}, {"JPEG", jpegData}}},
		{"zlib", inflateArguments, []workload{{"inflate", deflatedData}}},
		{"duktape", scriptArguments, []workload{{"script", func() ([]byte, error) { return []byte(script), nil }}}},
	}
}

func need(path, debianPackage string) error {
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("%s is missing: install %s", path, debianPackage)
	}
	return nil
}

func imageArguments(folder string) ([]string, error) {
	return []string{filepath.Join(folder, "programs/image.c"), "-lm"}, need("/usr/include/stb/stb_image.h", "libstb-dev")
}

func scriptArguments(folder string) ([]string, error) {
	const source = "/usr/share/duktape/duktape.c"
	arguments := []string{filepath.Join(folder, "programs/script.c"), source, "-I" + filepath.Dir(source), "-lm"}
	return arguments, need(source, "duktape-dev")
}

func inflateArguments(folder string) ([]string, error) {
	archives, _ := filepath.Glob("/usr/src/binutils/binutils-*.tar.xz") // the pattern is well formed
	if len(archives) == 0 {
		return nil, errors.New("zlib's source is missing: install binutils-source")
	}
	sources := filepath.Join(folder, "zlib")
	if _, err := os.Stat(sources); err != nil {
		unpack := exec.Command("tar", "-xf", archives[0], "-C", folder, "--strip-components=1", "--wildcards", "binutils-*/zlib")
		if output, err := unpack.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("unpack zlib: %w: %s", err, output)
		}
	}
	arguments := []string{filepath.Join(folder, "programs/inflate.c"), "-I" + sources}
	for _, name := range []string{"adler32", "crc32", "inffast", "inflate", "inftrees", "uncompr", "zutil"} {
		arguments = append(arguments, filepath.Join(sources, name+".c"))
	}
	return arguments, nil
}

// picture is a gradient with some noise, as a photograph has.
func picture(side int) image.Image {
	random := rand.New(rand.NewPCG(1, 2))
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	for y := range side {
		for x := range side {
			noise := random.IntN(12)
			picture.Set(x, y, color.RGBA{uint8(x + noise), uint8(y + noise), uint8(x*y/side + noise), 255})
		}
	}
	return picture
}

func pngData() ([]byte, error) {
	var data bytes.Buffer
	err := png.Encode(&data, picture(256))
	return data.Bytes(), err
}

func jpegData() ([]byte, error) {
	var data bytes.Buffer
	err := jpeg.Encode(&data, picture(448), &jpeg.Options{Quality: 85})
	return data.Bytes(), err
}

// deflatedData compresses real text: the head of a large C file.
func deflatedData() ([]byte, error) {
	text, err := os.ReadFile("/usr/share/duktape/duktape.c")
	if err != nil {
		return nil, fmt.Errorf("%w: install duktape-dev", err)
	}
	var data bytes.Buffer
	writer := zlib.NewWriter(&data)
	_, err = writer.Write(text[:min(len(text), 1<<20)])
	err = errors.Join(err, writer.Close())
	return data.Bytes(), err
}

const script = `
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
var counts = {}, numbers = [], total = fib(13);
for (var i = 0; i < 300; i++) {
	var key = "k" + (i * 7919) % 101;
	counts[key] = (counts[key] || 0) + 1;
	numbers.push((i * 31) % 257);
}
numbers.slice(0, 80).sort(function (a, b) { return a - b; });
for (var i = 0; i < 2500; i++) total = (total * 3 + numbers[i % 300]) % 1000003;
total + JSON.stringify(counts).replace(/[0-9]+/g, "n").length;
`
