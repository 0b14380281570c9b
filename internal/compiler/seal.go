package compiler

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
)

// A seal is this text and a checksum, after the last byte of an object. Linkers pass over it and
// archives keep it, but a tool that rewrites the object, such as strip, objcopy or ld -r, drops it.
// So a sealed object holds the code that its graph describes, under the same names, and no other.
const (
	sealMagic = "colorgo seal 1\n"
	sealSize  = int64(len(sealMagic) + crc32.Size)
)

// sealOutput seals the object that a job has just made from instrumented IR. An object without
// a seal works all the same, and only costs proofs, so a failure here is none of the build's.
func sealOutput(j job) {
	path := j.value("-o")
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || path == "-" || !j.has("-emit-obj") {
		return
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if seal, err := sealFor(file); err == nil {
		_, _ = file.Write(seal)
	}
}

func sealFor(content io.Reader) ([]byte, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, content)
	return binary.LittleEndian.AppendUint32([]byte(sealMagic), sum.Sum32()), err
}

func isSealed(object *io.SectionReader) bool {
	found, end := make([]byte, sealSize), object.Size()-sealSize
	if _, err := object.ReadAt(found, end); err != nil || !bytes.HasPrefix(found, []byte(sealMagic)) {
		return false
	}
	want, err := sealFor(io.NewSectionReader(object, 0, end))
	return err == nil && bytes.Equal(found, want)
}
