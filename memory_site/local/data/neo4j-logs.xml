<?xml version="1.0" encoding="UTF-8"?>
<!-- Starts, stops and failures go to the console. The debug log, which quotes queries, is off. -->
<Configuration status="ERROR" packages="org.neo4j.logging.log4j">
    <Appenders>
        <Console name="Console" target="SYSTEM_OUT">
            <PatternLayout pattern="%d{ISO8601}{UTC} %-5p %m %rEx{1}%n"/>
        </Console>
    </Appenders>
    <Loggers>
        <Root level="${level}">
            <AppenderRef ref="Console"/>
        </Root>
    </Loggers>
</Configuration>
