"""What pairs teach, shown in a made-up world: `paired-nmn demo`."""
