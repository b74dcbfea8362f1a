! Fortran passes its arguments by reference.
subroutine solve(n, alpha, total)
  integer :: n
  real(8) :: alpha, total
  total = total + n * alpha
end subroutine

program main
  real(8) :: total = 0
  call solve(300, 1.5d0, total)
  if (total < 1) stop 1
end program
