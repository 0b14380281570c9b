package executor

import (
	"bytes"
	"encoding/binary"
	"testing"

	"golang.org/x/sys/unix"
)

func TestImageHoldsTheInputButNotItsInode(t *testing.T) {
	e := start(t, buildPrelude(t))
	image, err := e.Inspect([]byte("seed"), 0)
	if err != nil {
		t.Fatal(err)
	} else if len(image.Memory) == 0 {
		t.Skip("this system forbids reading a child's memory")
	}
	var file unix.Stat_t
	if err := unix.Fstat(e.workspace.inputFD, &file); err != nil {
		t.Fatal(err)
	}
	memory := bytes.Join(image.Memory, nil)
	if !bytes.Contains(memory, []byte("seed")) {
		t.Error("the input is missing")
	}
	if bytes.Contains(memory, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, file.Dev), file.Ino)) {
		t.Error("the inode is there")
	}
}
