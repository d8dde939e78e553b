<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Nodes of 32 cores. All ranks of a node share its full-duplex 100 Gbit/s link of 1 us to a
     non-blocking switch. A message within a node takes 0.5 us, and travels at 5 GB/s. -->
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-31" core="32" speed="1Gf"
           bw="12.5GBps" lat="1us" sharing_policy="SPLITDUPLEX"
           loopback_bw="5GBps" loopback_lat="0.5us"/>
</platform>
