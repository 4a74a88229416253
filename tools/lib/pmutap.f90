! SPDX-License-Identifier: MIT
!
! The region calls for Fortran. Compile this file with the program, since module
! files differ between compilers, and link with -lpmutap. Trailing blanks are not
! part of a name.
module pmutap
  use, intrinsic :: iso_c_binding, only: c_char, c_null_char
  implicit none
  private
  public :: pmutap_region_begin, pmutap_region_end

  ! One more than the library accepts, so that it reports a name that is too long.
  integer, parameter :: longest = 256

  interface
    subroutine c_begin(name) bind(c, name='pmutap_region_begin')
      import :: c_char
      character(kind=c_char), intent(in) :: name(*)
    end subroutine c_begin

    subroutine c_end(name) bind(c, name='pmutap_region_end')
      import :: c_char
      character(kind=c_char), intent(in) :: name(*)
    end subroutine c_end
  end interface

contains

  ! Recursive procedures keep their variables on the stack, so threads can call them.
  recursive subroutine terminate(name, text)
    character(len=*), intent(in) :: name
    character(len=longest + 1, kind=c_char), intent(out) :: text
    integer :: length

    length = min(len_trim(name), longest)
    text(1:length) = name(1:length)
    text(length + 1:length + 1) = c_null_char
  end subroutine terminate

  recursive subroutine pmutap_region_begin(name)
    character(len=*), intent(in) :: name
    character(len=longest + 1, kind=c_char) :: text

    call terminate(name, text)
    call c_begin(text)
  end subroutine pmutap_region_begin

  recursive subroutine pmutap_region_end(name)
    character(len=*), intent(in) :: name
    character(len=longest + 1, kind=c_char) :: text

    call terminate(name, text)
    call c_end(text)
  end subroutine pmutap_region_end

end module pmutap
