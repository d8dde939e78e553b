"""Builds the checkout that holds this recipe; see docs/installation.md."""

from pathlib import Path

from spack.package import CMakePackage, conflicts, depends_on, version


class Gridsift(CMakePackage):
    """Finds electricity theft in smart-meter data, on any number of MPI ranks."""

    git = Path(__file__).resolve().parents[4].as_uri()

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi", type=("build", "link", "run"))
    depends_on("hdf5@1.10.7: +mpi")
    depends_on("scalapack")
    depends_on("openblas")
    depends_on("popt")
    depends_on("jansson@2.13:")
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")
    depends_on("zstd@1.4:")
    depends_on("xz")
    depends_on("bzip2")
    depends_on("libzip@1:")
    depends_on("iconv")

    conflicts("%gcc@:8")

    def cmake_args(self) -> list[str]:
        return [
            self.define("BUILD_TESTING", False),
            self.define("SCALAPACK_LIBRARY", self.spec["scalapack"].libs[0]),
        ]
