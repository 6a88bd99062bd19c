# An imaginary machine, described with C. Perl must make the same of it as the reader does.
no strict;

$arch = 'wren';
my $word = "mode_Iu";
$status = [ qw(Z N), "C" ];
@units  = ("ALU", "SHIFT");

%reg_classes = (
	gp => [
		{ name => "a", type => 1 | 8 },
		{ name => "z", realname => '%zero', type => 0x4 },
		{ mode => $word }
	],
);

sub wren_setup {
	my ($text) = @_; # An unmatched } in a comment.
	if ($#_ > 0) { return "} $text"; }
	return '{';
}
$custom_init_attr_func = \&wren_setup;

my %shapes = (
	short => { attr => "int n", custominit => "${arch}_short(res, n);\n\t" . 'done();' },
	long  => {},
);
my %arithmetic = (irn_flags => "R", mode => $word, latency => 1, modified_flags => $status);

%nodes = (
Add => {
	%arithmetic,
	op_flags     => "C|n",
	latency      => 1.50,
	constructors => \%shapes,
	units        => [ @units, ("AGU") ],
	reg_req      => { in => [ gp, "gp" ], out => [ "in_r1 !in_r2" ] },
	emit         => '
. add %S0, %S1
	if (carry(node)) { puts("it\'s \n set"); }
',
},
"Halt" => {
	comment   => "Stops \"$arch\" on @units @ \$0, \\ naïvely.",
	state     => 'pinned',
	arity     => 0,
	latency   => -010,
	attr      => undef,
	copy_attr => $custom_init_attr_func,
	outs      => [],
},
);

1;
