! One of every kind of Fortran procedure.
module Solver
  type cell
    real, allocatable :: values(:)
  contains
    procedure :: fill
  end type
  interface
    module subroutine refine(x)
      real :: x
    end subroutine
  end interface
contains
  subroutine Relax(x)
    x = x / 2
  end subroutine
  subroutine fill(self)
    class(cell) :: self
    self%values = [1.0]
  end subroutine
end module

submodule (solver) details
contains
  module procedure refine
    x = x + 1
  end procedure
end submodule

subroutine smooth(x)
  x = x + 2
end subroutine

program zoo
  use solver
  type(cell) :: one
  x = 1
  call relax(x)
  call refine(x)
  call smooth(x)
  call one%fill()
  call tidy()
  print *, x
contains
  subroutine tidy()
    x = x - 1
  end subroutine
end program
