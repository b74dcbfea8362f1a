#include "shared/select/prototypes.h"

/*
 * Each row is a signature, and the functions that have it. A signature has a letter for the result,
 * `!` if errno says why a call failed or else `:`, and a letter for each argument:
 *
 *	z a size or an offset    n an int that counts    i an int that identifies    p a pointer
 *	u an unsigned long       s a string              d a double                  f a float
 *	- unknown                x a long double, or no result at all
 *
 * A buffer that need not end in a NUL, or that the call has yet to fill, is only a pointer. The
 * table is one string, because pointers would need relocating in every process.
 */
static const char table[] =
	"i!sii open open64 __open_2 __open64_2 creat creat64 access chmod chown lchown mkdir "
	"mkfifo rmdir unlink remove chdir chroot system shm_open shm_unlink mkstemp mkstemp64\n"
	"i!isii openat openat64 __openat_2 __openat64_2 faccessat unlinkat mkdirat fchmodat\n"
	"i!sp stat stat64 lstat lstat64 statfs statfs64 statvfs statvfs64 utimes\n"
	"i!spp execv execve execvp execvpe\n"
	"i!ispi fstatat fstatat64 utimensat\n"
	"i!isiip statx\n"
	"i!ssi rename link symlink setenv\n"
	"i!isis renameat renameat2 linkat\n"
	"i!sz truncate truncate64\n"
	"z!spz readlink\n"
	"z!ispz readlinkat\n"
	"s!sp realpath\n"
	"p!ss fopen fopen64 popen opendir\n"
	"p!ssp freopen freopen64\n"
	"p!is fdopen fdopendir\n"
	"i!p fclose pclose fflush closedir pipe sem_wait sem_trywait sem_post\n"
	"p:si dlopen\n"
	"p:ps dlsym\n"
	"s:s getenv secure_getenv\n"
	"p:s gethostbyname getpwnam getgrnam\n"
	"i:sspp getaddrinfo\n"
	"i!iii close fsync fdatasync syncfs dup dup2 dup3 flock fchmod fchdir socket listen "
	"shutdown kill\n"
	"i!ii- fcntl fcntl64 ioctl\n"
	"i!ip fstat fstat64 clock_gettime\n"
	"i!izz ftruncate ftruncate64\n"
	"i!ipn connect bind\n"
	"i!ippi accept accept4\n"
	"i!iiip epoll_ctl setsockopt getsockopt\n"
	"i!ipi waitpid\n"
	"z!ipzz read write pread pread64 pwrite pwrite64 __read_chk getdents64\n"
	"z!ipnz readv writev preadv preadv64 pwritev pwritev64\n"
	"z!ipzi recv send recvfrom sendto\n"
	"z!ipi recvmsg sendmsg\n"
	"z!iipz sendfile sendfile64\n"
	"z!izi lseek lseek64\n"
	"n!ipnn epoll_wait epoll_pwait\n"
	"n!pzn poll\n"
	"n!npppp select pselect\n"
	"i!pp nanosleep sem_timedwait\n"
	"z:pzzp fread fwrite\n"
	"p:pnp fgets\n"
	"n:sp puts fputs\n"
	"n:s printf atoi\n"
	"n:ps fprintf sprintf vfprintf\n"
	"n:pzs snprintf vsnprintf\n"
	"p!zz malloc calloc aligned_alloc memalign valloc\n"
	"p:pzz realloc reallocarray\n" /* For a size of 0, NULL is no failure. */
	"i:pzz posix_memalign\n"
	"x:p free\n"
	"p!pziiiz mmap mmap64\n"
	"i!pzi munmap mprotect madvise msync\n"
	"p:ppz memcpy memmove mempcpy __memcpy_chk __memmove_chk strncpy\n"
	"p:piz memset memchr memrchr __memset_chk\n"
	"n:ppz memcmp strncmp strncasecmp\n"
	"z:ss strlen strspn strcspn\n"
	"n:ss strcmp strcasecmp strcoll\n"
	"p:ps strcpy stpcpy strcat\n"
	"p:si strdup strchr strrchr\n"
	"p:ss strstr strpbrk\n"
	"z:spn strtol strtoll atol atoll\n"
	"u:spn strtoul strtoull\n"
	"f:sp strtof\n"
	"d:sp strtod atof\n"
	"x:sp strtold\n"
	"x:pzzp qsort\n"
	"i:ppp pthread_mutex_lock pthread_mutex_trylock pthread_mutex_timedlock "
	"pthread_mutex_unlock pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_tryrdlock "
	"pthread_rwlock_trywrlock pthread_rwlock_unlock pthread_spin_lock pthread_spin_unlock "
	"pthread_cond_wait pthread_cond_timedwait pthread_cond_signal pthread_cond_broadcast "
	"pthread_barrier_wait pthread_once pthread_join mtx_lock mtx_unlock cnd_wait\n"
	"i:ppip pthread_cond_clockwait\n"
	"i:pppp pthread_create\n"
	"d:ddd sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 "
	"expm1 log log2 log10 log1p pow sqrt cbrt hypot erf erfc lgamma tgamma fmod remainder "
	"floor ceil round trunc rint nearbyint fma fmin fmax j0 j1 y0 y1 fabs copysign fdim logb nextafter roundeven\n"
	"f:fff sinf cosf tanf asinf acosf atanf atan2f sinhf coshf tanhf asinhf acoshf atanhf expf "
	"exp2f exp10f expm1f logf log2f log10f log1pf powf sqrtf cbrtf hypotf erff erfcf lgammaf "
	"tgammaf fmodf remainderf floorf ceilf roundf truncf rintf nearbyintf fmaf fminf fmaxf j0f j1f y0f y1f fabsf copysignf fdimf logbf nextafterf roundevenf\n"
	"x:dpp sincos\n"
	"x:fpp sincosf\n"
	"d:dn ldexp scalbn\n"
	"f:fn ldexpf scalbnf\n"
	"d:dp frexp modf lgamma_r\n"
	"f:fp frexpf modff lgammaf_r\n"
	"d:ddp remquo\n"
	"f:ffp remquof\n"
	"d:nd jn yn\n"
	"f:nf jnf ynf\n"
	"x:nx jnl ynl\n"
	"x:xn ldexpl scalbnl\n"
	"d:dz scalbln\n"
	"f:fz scalblnf\n"
	"z:d lround llround lrint llrint llogb\n"
	"z:f lroundf llroundf lrintf llrintf llogbf\n"
	"z:x lroundl llroundl lrintl llrintl llogbl\n"
	"n:x ilogbl\n"
	"n:d ilogb\n"
	"n:f ilogbf\n";

#define ERRNO_MARK_AT 1

/* Returns an empty span if there is none. */
static struct span signature_of(const char *symbol)
{
	struct span rest = span_of(table);
	struct span signature = span_of("");

	for (bool begins_row = true; !span_is_empty(rest); begins_row = span_next(&rest) == '\n') {
		struct span word = { rest.at, rest.at };

		while (!ascii_is_space(*rest.at))
			word.end = ++rest.at;
		if (begins_row)
			signature = word;
		else if (span_equals(word, span_of(symbol)))
			return signature;
	}
	return span_of("");
}

static const char *type_of(char letter)
{
	switch (letter) {
	case 'z':
		return "i64";
	case 'u':
		return "u64";
	case 'n':
		return "i32";
	case 'i':
		return "id32";
	case 'p':
		return "ptr";
	case 's':
		return "str";
	case 'd':
		return "f64";
	case 'f':
		return "f32";
	default:
		return "";
	}
}

static bool is_float(char letter)
{
	return letter == 'd' || letter == 'f' || letter == 'x';
}

static size_t place_of(unsigned source)
{
	return source == VALUE_SOURCE_RETURN ? 0 : ERRNO_MARK_AT + source;
}

bool prototype_apply(const char *symbol, struct value_recipe *recipe)
{
	const struct span signature = signature_of(symbol);
	const size_t at = place_of(recipe->source);
	const char letter = span_peek(signature, at);

	if (!value_spec_set_type(recipe, span_of(type_of(letter))))
		return false;
	/* Integer and floating-point arguments have registers of their own. */
	for (size_t earlier = ERRNO_MARK_AT + 1; earlier < at; earlier++)
		recipe->source -= is_float(signature.at[earlier]) != is_float(letter);
	return true;
}

bool prototype_sets_errno(const char *symbol)
{
	return span_peek(signature_of(symbol), ERRNO_MARK_AT) == '!';
}

/* The rest of libm is about long doubles and the like, except for the functions of fenv.h. */
bool prototype_denies_integer(const char *symbol, const char *object_path, unsigned source)
{
	const struct span signature = signature_of(symbol);
	const char *slash = strrchr(object_path ?: "", '/');

	if (!span_is_empty(signature))
		return span_peek(signature, place_of(source)) == 'x';
	return slash && span_starts_with(span_of(slash), "/libm") &&
	       !span_starts_with(span_of(symbol), "fe");
}
