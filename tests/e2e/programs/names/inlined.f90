! Procedures to which debug information gives no linked name. All but `both` are inlined everywhere.
module solver
  private
  public :: relax, later
  procedure(), pointer :: later
contains
  subroutine relax(x)
    call hidden(x)
    call tidy()
    call both(x)
    later => both
    print *, x
    call later(x)
  contains
    subroutine tidy()
      x = x + sin(x)
    end subroutine
    subroutine both(y)
      y = y + exp(y)
    end subroutine
  end subroutine
  subroutine hidden(x)
    x = cos(x)
  end subroutine
end module

program inlined
  use solver
  x = command_argument_count()
  call relax(x)
end program
