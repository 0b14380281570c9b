.PHONY: test-slurm

test-slurm:
	@sh .ci/need clang slurmctld slurmd slurm-client munge iproute2
	@$(MAKE) --no-print-directory build
	PATH="$(CURDIR)/bin:$$PATH" sh examples/slurm/test.sh
