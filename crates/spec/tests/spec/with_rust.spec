# An imaginary machine, described with Rust.
$arch = "Wren";

%reg_classes = (
	gp    => [ { name => "a", type => 1 }, { name => "b", type => 2 }, { mode => "Word" } ],
	fp    => [ { name => "f", type => 1 }, { mode => "Float" } ],
	flags => [ { name => "cc", type => 4 }, { mode => "Word", flags => "manual_ra" } ],
);

%emit_templates = (low => 'result.low()');

my %binary = (ins => [ "left", "right" ], mode => "Word", modified_flags => [ "Z" ]);

%nodes = (

Add => {
	template  => \%binary,
	comment   => "Adds and scales.",
	op_flags  => "C|L",
	reg_req   => { in => [ "gp", "gp:M" ], out => [ "in_r1 !in_r2" ] },
	attr      => "scale: u8",
	cmp_attr  => "if a > 3 { return true; } a != b",
	hash_func => "u64::from",
	latency   => 1.5,
	emit      => '. add %right, %low
	              . shl $%scale',
	encode    => "opcode(1) reg(%right); opcode(2) imm(%scale)",
},

Compare => {
	template  => \%binary,
	irn_flags => "R",
	reg_req   => { in => [ "a b", "!b" ], out => [ "flags" ] },
},

Load => {
	state     => "mem_pinned",
	irn_flags => "N",
	arity     => "variable",
	reg_req   => { out => [ "gp", "f" ] },
	outs      => [ "word", "float" ],
	attr      => "size: Option<&'static [u8; 2]>",
	attr_type => "crate::Access",
	init_attr => "attr.size = size.map_or(0, |it| it[1]); debug_assert!(attr.size > 0)",
},

Leave => {
	op_flags       => "X|F",
	state          => "pinned",
	arity          => 1,
	attr           => "exit: Exit",
	args           => [ { type => "&[Node; 2]", name => "pair" } ],
	rd_constructor => "let [value, state] = *pair; builder.terminate(Wren::Leave(exit), &[value, state])",
},

Gather => { op_flags => "H|K", arity => "dynamic", ins => [ "first" ] },

);
