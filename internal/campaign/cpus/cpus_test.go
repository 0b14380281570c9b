package cpus

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestQuota(t *testing.T) {
	const v1 = "4:cpuset:/x\n3:cpu,cpuacct:/docker/1\n0::/\n"
	for name, c := range map[string]struct {
		groups string
		files  map[string]string
		want   int
	}{
		"v2 in a container": {"0::/\n", map[string]string{"cpu.max": "100000 100000\n"}, 1},
		"v2 with no limit":  {"0::/\n", map[string]string{"cpu.max": "max 100000\n"}, math.MaxInt},
		"v2 of a parent":    {"0::/a/b\n", map[string]string{"a/b/cpu.max": "800000 100000\n", "a/cpu.max": "250000 100000\n"}, 3},
		"v1 in a container": {v1, map[string]string{"cpu,cpuacct/cpu.cfs_quota_us": "50000\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n"}, 1},
		"v1 on the host":    {v1, map[string]string{"cpu,cpuacct/docker/1/cpu.cfs_quota_us": "400\n", "cpu,cpuacct/docker/1/cpu.cfs_period_us": "100\n"}, 4},
		"v1 with no limit":  {v1, map[string]string{"cpu,cpuacct/cpu.cfs_quota_us": "-1\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n"}, math.MaxInt},
		"no cgroups":        {"", nil, math.MaxInt},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}}
		for file, text := range c.files {
			root["sys/fs/cgroup/"+file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := quota(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
