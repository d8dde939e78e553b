<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- One rank a host. Each host has a full-duplex 100 Gbit/s link of 1 us to a non-blocking switch. -->
<platform version="4.1">
  <cluster id="cluster" prefix="host" suffix="" radical="0-1023" speed="1Gf"
           bw="12.5GBps" lat="1us" sharing_policy="SPLITDUPLEX"/>
</platform>
